<?xml version="1.0" encoding="utf-8"?>
<FSM_Machine>
  <FSMtype Probabilistic="NO">CLASSIC</FSMtype>
  <FSMId>Sentry</FSMId>
  <Fsm>
    <Callback>Senses</Callback>
    <States>
      <State Initial="YES">
        <S_Name>PATROL</S_Name>
        <S_Action>WALK_ROUTE</S_Action>
        <S_inAction>NULL</S_inAction>
        <S_outAction>NULL</S_outAction>
        <S_Fsm></S_Fsm>
      </State>
      <State Initial="NO">
        <S_Name>CHASE</S_Name>
        <S_Action>RUN_AT_ENEMY</S_Action>
        <S_inAction>DRAW_SWORD</S_inAction>
        <S_outAction>SHEATHE_SWORD</S_outAction>
        <S_Fsm></S_Fsm>
      </State>
    </States>
    <Transitions>
      <Transition>
        <T_Name>SPOT</T_Name>
        <T_Origin>PATROL</T_Origin>
        <T_Destination>CHASE</T_Destination>
        <T_Action>SHOUT</T_Action>
        <Events>
          <Event><ID>ENEMY_SEEN</ID><Type>BASIC</Type></Event>
        </Events>
      </Transition>
      <Transition>
        <T_Name>LOSE</T_Name>
        <T_Origin>CHASE</T_Origin>
        <T_Destination>PATROL</T_Destination>
        <T_Action>NULL</T_Action>
        <Events>
          <Event><ID>ENEMY_LOST</ID><Type>BASIC</Type></Event>
        </Events>
      </Transition>
    </Transitions>
  </Fsm>
</FSM_Machine>
